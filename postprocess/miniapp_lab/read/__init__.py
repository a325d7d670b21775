"""Reading what miniapp wrote, each kind of file up to its stated size."""
