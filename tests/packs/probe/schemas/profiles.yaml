profiles:
  probing:
    description: The probe pack alone.
    instructions: Probe.
    include: ["probe/*"]
    mode: auto
