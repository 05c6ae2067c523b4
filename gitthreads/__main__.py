from gitthreads.cli.main import main

raise SystemExit(main())
