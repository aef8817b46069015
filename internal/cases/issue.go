package cases

// Issue holds what is particular to an issue or a pull request.
type Issue struct{}
