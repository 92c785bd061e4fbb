"""Reading Python source without running it, however broken it is."""
