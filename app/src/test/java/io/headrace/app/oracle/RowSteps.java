package io.headrace.app.oracle;

import io.headrace.app.oracle.Table.Column;
import io.headrace.rig.DbServer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Steps that change rows, and the transactions around them. */
final class RowSteps {
    /** The first id of a large table's bulk, which few statements touch. */
    static final int FIRST_BULK_ID = 10_000;

    private static final List<Kind> CHANGES =
            List.of(Kind.INSERT, Kind.UPDATE, Kind.DELETE, Kind.UPDATE_KEY, Kind.MOVE_REGION);

    private final Scene scene;
    private final Session sql;
    private final Values values;

    /** A MySQL server that enforces GTID consistency refuses to change a MyISAM table beside an InnoDB one. */
    private final boolean mayMixEngines;

    RowSteps(Scene scene) {
        this.scene = scene;
        this.sql = scene.sql;
        this.values = new Values(scene);
        this.mayMixEngines = sql.server != DbServer.MYSQL
                || !sql.query("SELECT @@enforce_gtid_consistency").contains("ON");
    }

    /** Makes one change of an allowed kind. */
    void change(Table table) {
        List<Kind> allowed = CHANGES.stream().filter(scene::allows).toList();
        change(allowed.isEmpty() ? Kind.INSERT : scene.dice.pick(allowed), table);
    }

    void change(Kind kind, Table table) {
        switch (kind) {
            case UPDATE -> update(table);
            case DELETE -> delete(table);
            case UPDATE_KEY -> updateKey(table.sharesParentKey() ? sql.table(Table.PARENT) : table);
            case MOVE_REGION -> set(table, "region = " + values.region(), someRows(table));
            default -> insert(table);
        }
    }

    private void insert(Table table) {
        if (!table.sharesParentKey() && scene.dice.oneIn(table.key().size() == 1 ? 8 : 2)) {
            // An old id with a new code, which only some keys accept.
            insertRows(table, List.of(row(table, someId(table), scene.newId(), true, parentIds(table))));
            return;
        }
        List<Integer> ids =
                Stream.generate(scene::newId).limit(scene.dice.between(1, 4)).toList();
        if (table.sharesParentKey()) {
            fill(sql.table(Table.PARENT), ids);
        }
        fill(table, ids);
    }

    /** Inserts a row for each id. A keyless table gets some of the rows twice. */
    void fill(Table table, List<Integer> ids) {
        List<String> parents = parentIds(table);
        List<String> rows = new ArrayList<>();
        for (int id : ids) {
            String row = row(table, String.valueOf(id), id, id < FIRST_BULK_ID, parents);
            rows.addAll(Collections.nCopies(table.key().isEmpty() ? scene.dice.between(1, 3) : 1, row));
        }
        insertRows(table, rows);
    }

    private void insertRows(Table table, List<String> rows) {
        sql.run("INSERT INTO %s (%s) VALUES %s"
                .formatted(
                        sql.quote(table.name()),
                        sql.quote(table.writable().stream().map(Column::name).toList()),
                        String.join(",\n  ", rows)));
    }

    private String row(Table table, String id, int codeNumber, boolean mayBeLarge, List<String> parents) {
        StringJoiner row = new StringJoiner(", ", "(", ")").add(id);
        for (Column column : table.writable().subList(1, table.writable().size())) {
            row.add(
                    switch (column.name()) {
                        case "code" -> values.code(table, codeNumber);
                        case "region" -> values.region();
                        case Table.LINK -> scene.dice.pick(parents);
                        default -> values.any(column, mayBeLarge);
                    });
        }
        return row.toString();
    }

    /** The values that the table's link may take. */
    private List<String> parentIds(Table table) {
        List<String> parents = new ArrayList<>(List.of("NULL"));
        if (table.column(Table.LINK).isPresent()) {
            parents.addAll(ids(sql.table(table.name().equals(Table.CHILD) ? Table.PARENT : Table.CHILD)));
        }
        return parents;
    }

    /** It mostly leaves large text alone, which PostgreSQL then omits from the log. */
    private void update(Table table) {
        List<String> assignments = new ArrayList<>();
        for (Column column : table.payload()) {
            if (scene.dice.oneIn(column.type() == ColumnType.TEXT ? 10 : 2)) {
                assignments.add(sql.quote(column.name()) + " = " + values.any(column, false));
            }
        }
        if (table.column(Table.LINK).isPresent() && scene.dice.oneIn(3)) {
            assignments.add(Table.LINK + " = " + scene.dice.pick(parentIds(table)));
        }
        set(table, assignments.isEmpty() ? "region = region" : String.join(", ", assignments), someRows(table));
    }

    private void delete(Table table) {
        sql.run("DELETE FROM " + sql.quote(table.name()) + " WHERE " + someRows(table));
    }

    private void updateKey(Table table) {
        String id = id(table);
        String assignment = id + " = " + scene.newId();
        if (table.key().contains("code") && !scene.dice.oneIn(3)) {
            assignment = "code = "
                    + (scene.includes(Kind.SIMILAR_KEYS, 3)
                            ? scene.dice.pick("UPPER(code)", "CONCAT(code, ' ')")
                            : values.code(table, scene.newId()));
        }
        set(
                table,
                assignment + (scene.dice.oneIn(3) ? ", region = " + values.region() : ""),
                id + " = " + someId(table));
    }

    /** Moves rows onto keys that other rows have just left or, with a deferrable key, still hold. */
    void shiftKeys() {
        Table table = sql.find(Table.DEFERRED).orElseGet(() -> scene.pick(other -> !other.sharesParentKey()));
        String id = id(table);
        if (table.name().equals(Table.DEFERRED)) {
            set(table, id + " = " + scene.dice.pick(id + " + 1", id + " - 1", "13 - " + id), id + " < 50");
        } else if (!sql.isPostgres) {
            set(table, id + " = " + id + " + 1", id + " < 50 ORDER BY " + id + " DESC");
        } else {
            String first = someId(table);
            String second = someId(table);
            String spare = String.valueOf(scene.newId());
            sql.run("BEGIN");
            set(table, id + " = " + spare, id + " = " + first);
            set(table, id + " = " + first, id + " = " + second);
            set(table, id + " = " + second, id + " = " + spare);
            sql.run("COMMIT");
        }
    }

    void reinsert() {
        Table table = scene.pick();
        int id = Integer.parseInt(scene.dice.pick(ids(table)));
        sql.run("BEGIN");
        sql.run("DELETE FROM %s WHERE %s = %d OR code = %s"
                .formatted(sql.quote(table.name()), id(table), id, values.code(table, id)));
        fill(table, List.of(id));
        sql.run("COMMIT");
    }

    void truncate() {
        Table table = scene.pick(other ->
                sql.isPostgres || !(other.isReferenced() || other.name().equals(Table.VERSIONED)));
        sql.run("BEGIN");
        if (scene.dice.oneIn(2)) {
            change(table);
        }
        sql.run("TRUNCATE TABLE " + sql.quote(table.name()) + (sql.isPostgres ? " CASCADE" : ""));
        if (!scene.dice.oneIn(3)) {
            insert(table);
        }
        sql.run("COMMIT");
    }

    void transaction(String end) {
        sql.run("BEGIN");
        changes(2, 6);
        sql.run(end);
    }

    /** A change to a MyISAM table outlives the rollback, and makes the server log the changes that it undid. */
    void savepoint() {
        sql.run("BEGIN");
        changes(0, 2);
        sql.run("SAVEPOINT outer_point");
        changes(1, 2);
        sql.find(Table.MYISAM).filter(table -> mayMixEngines).ifPresent(this::change);
        sql.run("SAVEPOINT inner_point");
        changes(1, 2);
        sql.run(scene.dice.pick(
                "ROLLBACK TO outer_point",
                "ROLLBACK TO SAVEPOINT inner_point",
                "ROLLBACK TO SAVEPOINT OUTER_POINT",
                "RELEASE SAVEPOINT inner_point"));
        changes(0, 2);
        sql.run("COMMIT");
    }

    void asStatements() {
        sql.run("SET binlog_format = STATEMENT");
        try {
            changes(1, 2);
        } finally {
            sql.run("SET binlog_format = ROW");
        }
    }

    void preparedTransaction(String end) {
        String xid = " 'x" + scene.seed + "-" + scene.newId() + "'";
        sql.run("XA START" + xid);
        try {
            changes(1, 3);
        } catch (RuntimeException e) {
            sql.run("XA END" + xid);
            sql.run("XA ROLLBACK" + xid);
            throw e;
        }
        sql.run("XA END" + xid);
        sql.run("XA PREPARE" + xid);
        sql.run("XA " + end + xid);
    }

    private void changes(int least, int most) {
        for (int left = scene.dice.between(least, most); left > 0; left--) {
            change(scene.pick(table -> mayMixEngines || !table.name().equals(Table.MYISAM)));
        }
    }

    private void set(Table table, String assignments, String condition) {
        sql.run("UPDATE " + sql.quote(table.name()) + " SET " + assignments + " WHERE " + condition);
    }

    /** A condition for one id, several, or just one of a keyless table's equal rows. */
    private String someRows(Table table) {
        String id = id(table);
        if (scene.dice.oneIn(2)) {
            int modulus = scene.dice.between(3, 6);
            return "MOD(%s, %d) = %d".formatted(id, modulus, scene.dice.between(0, modulus - 1))
                    + (scene.dice.oneIn(5) ? "" : " AND " + id + " < " + (FIRST_BULK_ID + 20));
        }
        String condition = id + " = " + someId(table);
        if (!table.key().isEmpty() || scene.dice.oneIn(3)) {
            return condition;
        }
        return sql.isPostgres
                ? "(tableoid, ctid) = (SELECT tableoid, ctid FROM %s WHERE %s LIMIT 1)"
                        .formatted(sql.quote(table.name()), condition)
                : condition + " LIMIT 1";
    }

    private String someId(Table table) {
        List<String> ids = ids(table);
        return ids.isEmpty() ? "1" : scene.dice.pick(ids);
    }

    private List<String> ids(Table table) {
        return sql.query(
                "SELECT DISTINCT %s FROM %s ORDER BY 1 LIMIT 40".formatted(id(table), sql.quote(table.name())));
    }

    private String id(Table table) {
        return sql.quote(table.id().name());
    }
}
