package io.headrace.plugins.jdbc.writing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.flow.Progress;
import io.headrace.engine.io.StoredDocument;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.TablePattern;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Catalog;
import io.headrace.plugins.jdbc.SqlSession;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A target's position, in a row of the database that it writes to. Each write takes the next turn, which fences any other writer. */
final class PositionRow {
    private static final String TABLE = TablePattern.POSITIONS;

    private final SqlSession session;
    private final String id;

    /** The turn that the row was last seen to have, or 0 if there is no row. */
    private long turn;

    private String document = "";

    PositionRow(SqlSession session, String id) {
        this.session = session;
        this.id = id;
    }

    @Nullable
    Progress read() throws SQLException {
        List<List<String>> rows =
                exists() ? session.rows("SELECT turn, progress FROM " + TABLE + " WHERE target = ?", id) : List.of();
        if (rows.isEmpty()) {
            return null;
        }
        turn = Long.parseLong(rows.get(0).get(0));
        document = rows.get(0).get(1);
        return Progress.from(StoredDocument.decode("The row " + id + " of " + TABLE, document.getBytes(UTF_8)));
    }

    /** Takes a turn, so that a commit that is still on its way from an earlier writer either shows now or fails. */
    void claim() throws SQLException {
        if (turn > 0) {
            write(document);
        } else if (!exists()) {
            boolean isMySql = session.vendor == Vendor.MYSQL;
            session.execute("CREATE TABLE IF NOT EXISTS " + TABLE
                    + " (target varchar(190) PRIMARY KEY, turn bigint NOT NULL, progress text NOT NULL)"
                    + (isMySql ? " ENGINE = InnoDB COLLATE utf8mb4_bin" : ""));
        }
    }

    /** Writes the position in the transaction that is open. */
    void write(Progress progress) throws SQLException {
        write(new String(StoredDocument.encode(progress.document()), UTF_8));
    }

    private void write(String next) throws SQLException {
        int written = turn == 0
                ? session.update("INSERT INTO " + TABLE + " (target, turn, progress) VALUES (?, 1, ?)", id, next)
                : session.update(
                        "UPDATE " + TABLE + " SET turn = turn + 1, progress = ? WHERE target = ? AND turn = ?",
                        next,
                        id,
                        turn);
        if (written != 1) {
            throw new SQLException("another writer has moved the position " + id + " in " + TABLE
                    + ". If this goes on, two servers are running the same flow.");
        }
        turn++;
        document = next;
    }

    private boolean exists() throws SQLException {
        return !Catalog.columns(session, new TableName("", TABLE)).isEmpty();
    }
}
