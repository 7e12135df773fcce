"""`check`: is a student's agent the method that it should be? If not, why not?"""
