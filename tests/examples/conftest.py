from support.packages import python39  # noqa: F401
