"""The .judge.json file, and the judge that it describes."""
