package io.headrace.app.oracle;

import io.headrace.app.oracle.Table.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** DDL on whole tables and their keys. */
final class TableSteps {
    private final Scene scene;
    private final Session sql;
    private final Schema schema;

    /** Names that tables have given up. The copies may still have tables with these names. */
    private final List<String> formerNames = new ArrayList<>();

    TableSteps(Scene scene, Schema schema) {
        this.scene = scene;
        this.sql = scene.sql;
        this.schema = schema;
    }

    void changeKey() {
        Table table = pickForKey(true);
        scene.alter(table.name(), droppingKey(table) + ", " + prepareKey(table));
    }

    void dropKey() {
        Table table = pickForKey(true);
        scene.alter(table.name(), droppingKey(table));
        schema.identifyByRow(table.name());
    }

    void addKey() {
        Table table = pickForKey(false);
        scene.alter(table.name(), prepareKey(table));
        if (sql.isPostgres && scene.dice.oneIn(2)) {
            scene.alter(table.name(), "REPLICA IDENTITY DEFAULT");
        }
    }

    private Table pickForKey(boolean hasKey) {
        return scene.pick(
                table -> !scene.keepsKeys && table.isFree() && table.key().isEmpty() != hasKey);
    }

    private String droppingKey(Table table) {
        return sql.isPostgres ? "DROP CONSTRAINT " + sql.quote(table.keyName()) : "DROP PRIMARY KEY";
    }

    /** Picks another key, deletes the rows that would break it, and returns the clause that adds it. */
    private String prepareKey(Table table) {
        String id = table.id().name();
        String key = sql.quote(scene.dice.pick(Stream.of(List.of(id), List.of("code"), List.of(id, "code"))
                .filter(other -> !other.equals(table.key()))
                .toList()));
        sql.run(
                "DELETE FROM %1$s WHERE (%2$s) IN (SELECT * FROM (SELECT %2$s FROM %1$s GROUP BY %2$s HAVING COUNT(*) > 1) doubled)"
                        .formatted(sql.quote(table.name()), key));
        return "ADD PRIMARY KEY (" + key + ")" + (sql.isPostgres && scene.dice.oneIn(4) ? " INCLUDE (region)" : "");
    }

    void create() {
        schema.createFree(unusedName());
    }

    void createAsSelect() {
        Table model = scene.pick(Table::isFree);
        String name = unusedName();
        sql.run("CREATE TABLE %s AS SELECT %s FROM %s WHERE %s < %d"
                .formatted(
                        sql.quote(name),
                        sql.quote(model.writable().stream().map(Column::name).toList()),
                        sql.quote(model.name()),
                        sql.quote(model.id().name()),
                        RowSteps.FIRST_BULK_ID + 100));
        if (model.key().isEmpty() || scene.includes(Kind.KEYLESS_TABLE, 2)) {
            schema.identifyByRow(name);
        } else {
            scene.alter(name, "ADD PRIMARY KEY (" + sql.quote(model.key()) + ")");
        }
    }

    void drop() {
        String name = pickBeside(scene.pick(Table::isFree)).name();
        sql.run("DROP TABLE " + sql.quote(name));
        formerNames.add(name);
    }

    /** The new table has either other columns, or the very same definition. */
    void recreate() {
        String name = scene.pick(Table::isFree).name();
        if (scene.dice.oneIn(2)) {
            sql.run("DROP TABLE " + sql.quote(name));
            schema.createFree(name);
            return;
        }
        String twin = scene.newTableName();
        sql.run((sql.isPostgres ? "CREATE TABLE %s (LIKE %s INCLUDING ALL)" : "CREATE TABLE %s LIKE %s")
                .formatted(sql.quote(twin), sql.quote(name)));
        if (schema.hasFullIdentity(name)) {
            schema.identifyByRow(twin);
        }
        sql.run("DROP TABLE " + sql.quote(name));
        rename(twin, name);
        schema.fill(name, 2, 3);
    }

    void rename() {
        String name = scene.pick(Table::isFree).name();
        rename(name, unusedName());
        formerNames.add(name);
    }

    void swap() {
        Table table = scene.pick(Table::isFree);
        String first = table.name();
        String second = pickBeside(table).name();
        if (sql.isPostgres) {
            rename(first, "spare");
            rename(second, first);
            rename("spare", second);
        } else {
            sql.run("RENAME TABLE %1$s TO spare, %2$s TO %1$s, spare TO %2$s"
                    .formatted(sql.quote(first), sql.quote(second)));
        }
    }

    void addIndex() {
        sql.run("CREATE INDEX i%d ON %s (%s)"
                .formatted(scene.newId(), sql.quote(scene.pick().name()), scene.dice.pick("region", "code, region")));
    }

    void rebuild() {
        sql.run((sql.isPostgres ? "VACUUM FULL " : "OPTIMIZE TABLE ")
                + sql.quote(scene.pick().name()));
    }

    private void rename(String from, String to) {
        if (sql.isPostgres || scene.dice.oneIn(2)) {
            scene.alter(from, "RENAME TO " + sql.quote(to));
        } else {
            sql.run("RENAME TABLE " + sql.quote(from) + " TO " + sql.quote(to));
        }
    }

    private Table pickBeside(Table table) {
        return scene.pick(other -> other.isFree() && !other.equals(table));
    }

    private String unusedName() {
        List<String> vacant =
                formerNames.stream().filter(name -> sql.find(name).isEmpty()).toList();
        return vacant.isEmpty() || scene.dice.oneIn(3) ? scene.newTableName() : scene.dice.pick(vacant);
    }
}
