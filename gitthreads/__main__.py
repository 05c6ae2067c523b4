from gitthreads.cli.main import program

raise SystemExit(program())
