"""Who may call: tokens, scopes and the owner's secret. Nothing here knows HTTP or imports the SDK."""
