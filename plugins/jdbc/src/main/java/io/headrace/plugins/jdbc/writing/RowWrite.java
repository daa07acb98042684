package io.headrace.plugins.jdbc.writing;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * What one record does to its table.
 *
 * @param quick one statement that does it in the usual case and can join a batch, or null
 * @param needsRow whether that has failed if it finds no row
 * @param careful does it whatever the table holds
 */
record RowWrite(@Nullable SqlStatement quick, boolean needsRow, Careful careful) {
    /** Runs a statement, and returns how many rows it changed or found. */
    @FunctionalInterface
    interface Runner {
        int run(SqlStatement sql) throws SQLException;
    }

    @FunctionalInterface
    interface Careful {
        void run(Runner runner) throws SQLException;
    }

    static RowWrite of(SqlStatement sql) {
        return new RowWrite(sql, false, runner -> runner.run(sql));
    }
}
