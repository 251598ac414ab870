"""The PLC side: codes, register map, handshake, serial link and a simulated PLC."""
