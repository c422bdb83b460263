"""A recipe says which data, which parts learn, and which losses."""
