"""Running a student's class, which is ordinary Python that may do anything. This is no sandbox."""
