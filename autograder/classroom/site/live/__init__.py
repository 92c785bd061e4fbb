"""The site that `autograder mark` serves. Only this package imports Flask."""
