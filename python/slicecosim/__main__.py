from slicecosim.cli.main import main

raise SystemExit(main())
