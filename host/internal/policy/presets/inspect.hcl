allow "inspect" { run = ["ls *"] }
