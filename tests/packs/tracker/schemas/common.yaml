scopes:
  issues:read: Read issues.
  issues:write: Change issues.
