package io.headrace.app.oracle;

import static java.util.stream.Collectors.joining;

import io.headrace.rig.DbServer;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Creates and fills tables. */
final class Schema {
    private static final List<String> KEYS = List.of("id", "id", "code", "id, code", "code, id");

    private final Scene scene;
    private final Session sql;
    private final RowSteps rows;

    Schema(Scene scene, RowSteps rows) {
        this.scene = scene;
        this.sql = scene.sql;
        this.rows = rows;
    }

    /** Creates the tables that a seed starts with. */
    void create() {
        if (sql.isPostgres) {
            sql.run("CREATE TYPE mood AS ENUM ('low', 'mid', 'high')");
        }
        String first = scene.newTableName();
        create(first, scene.dice.pick(KEYS), "", "");
        fill(first, 1, 12);
        if (scene.includes(Kind.LARGE_TABLE, 3)) {
            fill(first, RowSteps.FIRST_BULK_ID, scene.dice.between(2000, 3000));
        }
        createFree(scene.newTableName());
        if (scene.includes(Kind.DEFERRABLE_KEY, 2)) {
            create(
                    Table.DEFERRED,
                    "",
                    ", PRIMARY KEY (id) DEFERRABLE" + scene.dice.pick("", " INITIALLY DEFERRED"),
                    "");
            fill(Table.DEFERRED, 1, 12);
        }
        if (scene.includes(Kind.PARTITIONED_TABLE, 2)) {
            createPartitioned();
        }
        if (scene.includes(Kind.CASCADES, 3)) {
            createFamily();
        }
        if (scene.includes(Kind.MYISAM_TABLE, 3)) {
            create(Table.MYISAM, anyKey(KEYS), "", " ENGINE = MyISAM");
            fill(Table.MYISAM, 1, 8);
        }
        if (scene.includes(Kind.VERSIONED_TABLE, 3)) {
            create(Table.VERSIONED, scene.dice.pick(KEYS), "", " WITH SYSTEM VERSIONING");
            fill(Table.VERSIONED, 1, 8);
        }
        sql.run("CREATE TABLE " + Table.PROGRESS + " (id int PRIMARY KEY, code varchar(9), region varchar(9))");
    }

    void createFree(String name) {
        create(name, anyKey(KEYS), "", "");
        if (!scene.includes(Kind.EMPTY_TABLE, 5)) {
            fill(name, 1, scene.dice.between(3, 12));
        }
    }

    private String anyKey(List<String> keys) {
        String key = scene.dice.pick(keys);
        return scene.includes(Kind.KEYLESS_TABLE, 3) ? "" : key;
    }

    private void createPartitioned() {
        String key = anyKey(List.of("id", "id, code"));
        String partitions = IntStream.range(0, PartitionSteps.COUNT)
                .mapToObj(PartitionSteps::mySqlDefinition)
                .collect(joining(", ", " (", ")"));
        create(Table.PARTITIONED, key, "", " PARTITION BY RANGE (id)" + (sql.isPostgres ? "" : partitions));
        for (int i = 0; sql.isPostgres && i < PartitionSteps.COUNT; i++) {
            sql.run("CREATE TABLE %s PARTITION OF %s %s"
                    .formatted(PartitionSteps.name(i), Table.PARTITIONED, PartitionSteps.postgresBounds(i)));
            if (key.isEmpty() || scene.dice.oneIn(4) || hasFullIdentity(Table.PARTITIONED)) {
                identifyByRow(PartitionSteps.name(i));
            }
        }
        if (key.isEmpty() && scene.includes(Kind.LEAF_IDENTITY, 2)) {
            scene.alter(Table.PARTITIONED, "REPLICA IDENTITY DEFAULT");
        }
        fill(Table.PARTITIONED, 1, 20);
    }

    private void createFamily() {
        create(Table.PARENT, "id", "", "");
        create(
                Table.CHILD,
                "id",
                scene.dice.oneIn(2)
                        ? ", FOREIGN KEY (id) REFERENCES " + Table.PARENT + " (id) ON UPDATE CASCADE ON DELETE CASCADE"
                        : link(Table.PARENT),
                "");
        create(Table.GRANDCHILD, anyKey(KEYS), link(Table.CHILD), "");
        List.of(Table.PARENT, Table.CHILD, Table.GRANDCHILD).forEach(name -> fill(name, 1, 10));
    }

    private String link(String parent) {
        return ", %s int, FOREIGN KEY (%s) REFERENCES %s (id) ON UPDATE %s ON DELETE %s"
                .formatted(
                        Table.LINK,
                        Table.LINK,
                        parent,
                        scene.dice.pick("CASCADE", "CASCADE", "SET NULL"),
                        scene.dice.pick("CASCADE", "SET NULL"));
    }

    private void create(String name, String key, String moreColumns, String options) {
        StringJoiner columns = new StringJoiner(", ")
                .add("id int NOT NULL")
                .add("code varchar(40)" + collation() + " NOT NULL")
                .add("region varchar(9)");
        for (int left = scene.dice.between(3, 6); left > 0; left--) {
            ColumnType type = left == 1
                    ? scene.dice.pick(List.of(ColumnType.INT, ColumnType.TEXT))
                    : scene.dice.pick(List.of(ColumnType.values()));
            columns.add(sql.quote(scene.newColumnName()) + " " + type.sql(sql.isPostgres) + " NULL");
        }
        if (scene.includes(Kind.GENERATED_COLUMN, 6) && sql.mayPublishGenerated) {
            columns.add("code_length int GENERATED ALWAYS AS (CHAR_LENGTH(code)) STORED");
        }
        sql.run("CREATE TABLE %s (%s%s%s)%s"
                .formatted(
                        sql.quote(name),
                        columns,
                        moreColumns,
                        key.isEmpty() ? "" : ", PRIMARY KEY (" + key + ")",
                        options));
        if (key.isEmpty() || scene.dice.oneIn(4)) {
            identifyByRow(name);
        }
    }

    private String collation() {
        if (sql.isPostgres || scene.dice.oneIn(4)) {
            return "";
        }
        return sql.server == DbServer.MARIADB ? " COLLATE utf8mb4_nopad_bin" : " COLLATE utf8mb4_0900_bin";
    }

    /** Has PostgreSQL log whole old rows, without which it refuses to update a published table that has no key. */
    void identifyByRow(String table) {
        if (sql.isPostgres) {
            scene.alter(table, "REPLICA IDENTITY FULL");
        }
    }

    boolean hasFullIdentity(String table) {
        return sql.isPostgres
                && sql.query("SELECT relreplident FROM pg_class WHERE relname = " + sql.literal(table))
                        .contains("f");
    }

    void fill(String table, int firstId, int count) {
        rows.fill(
                sql.table(table),
                IntStream.range(firstId, firstId + count).boxed().toList());
    }
}
