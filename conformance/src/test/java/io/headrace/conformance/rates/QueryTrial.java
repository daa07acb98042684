package io.headrace.conformance.rates;

import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** The {@code jdbc-query} or {@code jdbc-tables} source, beside PostgreSQL's driver and a loop that writes each row as JSON. */
final class QueryTrial extends SourceTrial {
    /** As many as the sources fetch at once. */
    private static final int FETCH_ROWS = 500;

    private final Db db = DbServer.POSTGRESQL.create().run("CREATE TABLE t (" + Orders.COLUMNS + ")");
    private final String type;

    QueryTrial(int count, String type) {
        super(count);
        this.type = type;
        Orders.insert(db, count);
        db.run("VACUUM ANALYZE t");
    }

    @Override
    String keys() {
        return type + ", " + db.yaml();
    }

    @Override
    void read(SyncedLog log) throws SQLException, IOException {
        try (Connection connection = db.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.setFetchSize(FETCH_ROWS);
            ResultSet rows = statement.executeQuery("SELECT * FROM t WHERE n > 0 ORDER BY n");
            Object[] row = new Object[rows.getMetaData().getColumnCount()];
            while (rows.next()) {
                for (int i = 0; i < row.length; i++) {
                    row[i] = rows.getObject(i + 1);
                }
                log.add(Orders.ofRow(row));
            }
        }
    }
}
