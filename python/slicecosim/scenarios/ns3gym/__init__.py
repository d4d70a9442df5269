"""A stock ns3-gym simulation as a scenario."""
