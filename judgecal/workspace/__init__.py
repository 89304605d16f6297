"""The use cases. Each module here adds one group of methods to Workspace."""

from judgecal.workspace.aligning import Aligning
from judgecal.workspace.calibrating import Calibrating
from judgecal.workspace.checking import Checking
from judgecal.workspace.labelling import Labelling
from judgecal.workspace.queues import Queues
from judgecal.workspace.sampling import Sampling
from judgecal.workspace.sheets import Sheets
from judgecal.workspace.team import Teams
from judgecal.workspace.workbench import Workbench


class Workspace(Sheets, Labelling, Queues, Calibrating, Aligning, Checking, Sampling, Teams, Workbench):
    """A folder with rubrics/ and labels/. What the commands and the app do, they do through this."""
