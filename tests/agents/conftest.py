from tests.capture.sessions.test_joining import run

__all__ = ["run"]
