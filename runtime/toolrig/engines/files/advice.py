"""This engine's advice that names a parameter of the file tools."""

from toolrig.text.advice import Advice

PASS_RECURSIVE = Advice("Pass recursive=true.")
WRITE_AS_BASE64 = Advice("Write it whole, in base64.")
