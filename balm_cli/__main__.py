from balm_cli.main import main

raise SystemExit(main())
