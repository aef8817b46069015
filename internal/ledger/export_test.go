package ledger

import "database/sql"

// SQL returns the underlying transaction, for statements that no method makes.
func (tx *Tx) SQL() *sql.Tx { return tx.sqlTx }
