"""An approved judge inside each eval runner. Every adapter offers `judged_by(judge, fields=..., passing=...)`."""
