package io.headrace.compare;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The tables and proportions of {@code pgbench --initialize}, in SQL that PostgreSQL and MySQL share. A million accounts are
 * pgbench's scale 10.
 *
 * <p>One more table holds a marker in its only row. That table's name sorts last, so a full load reaches it last.
 */
record Pgbench(int accounts) {
    static final String MARKER_TABLE = "zz_marker";
    static final String TIME_COLUMN = "mtime";
    static final List<String> TABLES =
            List.of("pgbench_accounts", "pgbench_branches", "pgbench_history", "pgbench_tellers", MARKER_TABLE);
    static final List<String> KEYED_TABLES =
            List.of("pgbench_accounts", "pgbench_branches", "pgbench_tellers", MARKER_TABLE);

    /** Three updates and an insert. */
    private static final int CHANGES_PER_TRANSACTION = 4;

    /** The TPC-B transaction, for a procedure that has set the variables {@code account}, {@code teller}, {@code branch} and {@code amount}. */
    static final String TRANSACTION = """
            UPDATE pgbench_accounts SET abalance = abalance + amount WHERE aid = account;
            UPDATE pgbench_tellers SET tbalance = tbalance + amount WHERE tid = teller;
            UPDATE pgbench_branches SET bbalance = bbalance + amount WHERE bid = branch;
            INSERT INTO pgbench_history (tid, bid, aid, delta, mtime) VALUES (teller, branch, account, amount, LOCALTIMESTAMP(6));
            COMMIT;""";

    private static final int ACCOUNTS_PER_BRANCH = 100_000;
    private static final int TELLERS_PER_BRANCH = 10;
    private static final int ACCOUNTS_PER_TRANSACTION = 10;

    /** How far the source has got. A copy that shows a marker has everything that was committed before the marker. */
    enum Marker {
        FILLED,
        FOLLOWED,
        BACKLOG_ENDED;

        void write(SqlDatabase source) throws IOException {
            source.run("UPDATE %s SET marker = '%s'".formatted(MARKER_TABLE, this));
        }

        String query() {
            return "SELECT 1 FROM %s WHERE marker = '%s'".formatted(MARKER_TABLE, this);
        }
    }

    int branches() {
        return 1 + (accounts - 1) / ACCOUNTS_PER_BRANCH;
    }

    int tellers() {
        return TELLERS_PER_BRANCH * branches();
    }

    int transactions() {
        return 1 + (accounts - 1) / ACCOUNTS_PER_TRANSACTION;
    }

    long changes() {
        return (long) CHANGES_PER_TRANSACTION * transactions();
    }

    /** @param timeType the server's type for a date and time without a zone */
    void fill(SqlDatabase source, String timeType) throws IOException {
        source.run(
                "CREATE TABLE pgbench_accounts (aid int PRIMARY KEY, bid int, abalance int, filler char(84))",
                "CREATE TABLE pgbench_branches (bid int PRIMARY KEY, bbalance int, filler char(88))",
                "CREATE TABLE pgbench_tellers (tid int PRIMARY KEY, bid int, tbalance int, filler char(84))",
                "CREATE TABLE pgbench_history (tid int, bid int, aid int, delta int, mtime %s, filler char(22))"
                        .formatted(timeType),
                "CREATE TABLE %s (id int PRIMARY KEY, marker varchar(20))".formatted(MARKER_TABLE),
                "INSERT INTO %s VALUES (1, '%s')".formatted(MARKER_TABLE, Marker.FILLED),
                "INSERT INTO pgbench_accounts VALUES (1, 1, 0, '')");
        // Each statement doubles the table, since the servers share no way to generate a series.
        for (long rows = 1; rows < accounts; rows *= 2) {
            source.run(
                    "INSERT INTO pgbench_accounts SELECT aid + %1$d, 1 + (aid + %1$d - 1 - MOD(aid + %1$d - 1, %2$d)) / %2$d, 0, '' FROM pgbench_accounts WHERE aid <= %3$d ORDER BY aid"
                            .formatted(rows, ACCOUNTS_PER_BRANCH, accounts - rows));
        }
        for (int branch = 1; branch <= branches(); branch++) {
            List<String> tellers = new ArrayList<>();
            for (int i = 1; i <= TELLERS_PER_BRANCH; i++) {
                tellers.add("(%d, %d, 0, NULL)".formatted((branch - 1) * TELLERS_PER_BRANCH + i, branch));
            }
            source.run(
                    "INSERT INTO pgbench_branches VALUES (%d, 0, NULL)".formatted(branch),
                    "INSERT INTO pgbench_tellers VALUES " + String.join(", ", tellers));
        }
    }
}
