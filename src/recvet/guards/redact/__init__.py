"""`redact`: personal data and sensitive history stay here, on the way in and on the way out."""
