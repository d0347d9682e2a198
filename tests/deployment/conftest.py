from tests.demo.project import demo  # noqa: F401
