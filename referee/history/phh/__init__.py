"""PHH: one hand in a `.phh`, many in a `.phhs`."""
