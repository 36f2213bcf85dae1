"""This engine's advice that names a parameter of the file tools."""

from toolrig.text.advice import Advice

PASS_RECURSIVE = Advice("Pass recursive=true.")
NAME_THE_ENCODING = Advice("If you know the real one, pass it as `encoding`.")
WRITE_AS_BASE64 = Advice("Write it whole, in base64.")
