package cli

// terminalDevice opens as the console that this process belongs to.
const terminalDevice = "CONIN$"
