package io.headrace.app.oracle;

import io.headrace.app.oracle.Table.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** DDL on columns. */
final class ColumnSteps {
    private static final List<ColumnType> WITH_CONSTANTS = Stream.of(ColumnType.values())
            .filter(type -> type != ColumnType.ENUM && type != ColumnType.TEXT)
            .toList();

    private final Scene scene;
    private final Session sql;

    private record Place(String table, Column column, String quoted) {}

    ColumnSteps(Scene scene) {
        this.scene = scene;
        this.sql = scene.sql;
    }

    void rename() {
        Table table = scene.pick(other -> !other.payload().isEmpty());
        Column column = table.isFree() && !scene.keepsKeys && scene.dice.oneIn(4)
                ? table.id()
                : scene.dice.pick(table.payload());
        scene.alter(table.name(), renaming(column.name(), scene.newColumnName()));
    }

    /** It prefers columns of one type, since then nothing but their order shows the swap. */
    void swap() {
        Table table = scene.pick(other -> other.payload().size() > 1);
        Column first = scene.dice.pick(table.payload());
        List<Column> others =
                table.payload().stream().filter(other -> !other.equals(first)).toList();
        String second = others.stream()
                .filter(other -> other.type() == first.type())
                .findFirst()
                .orElse(scene.dice.pick(others))
                .name();
        if (sql.isPostgres || scene.dice.oneIn(2)) {
            scene.alter(table.name(), renaming(first.name(), "spare"));
            scene.alter(table.name(), renaming(second, first.name()));
            scene.alter(table.name(), renaming("spare", second));
        } else {
            scene.alter(table.name(), renaming(first.name(), second) + ", " + renaming(second, first.name()));
        }
    }

    private String renaming(String from, String to) {
        return "RENAME COLUMN " + sql.quote(from) + " TO " + sql.quote(to);
    }

    /** MySQL fills a column that is not null and has no default with zero or empty text. */
    void addWithoutDefault() {
        add(
                !sql.isPostgres && scene.dice.oneIn(3)
                        ? scene.dice.pick("int", "varchar(60)") + " NOT NULL"
                        : anyType() + " NULL");
    }

    void addWithConstant() {
        ColumnType type = scene.dice.pick(WITH_CONSTANTS);
        add(type.sql(sql.isPostgres) + scene.dice.pick(" NULL", " NOT NULL") + " DEFAULT "
                + new Values(scene).constant(type));
    }

    void addWithVolatile() {
        add(
                switch (sql.server) {
                    case POSTGRESQL ->
                        scene.dice.pick(
                                "int DEFAULT (random() * 1000)::int",
                                "timestamptz(6) DEFAULT clock_timestamp()",
                                "timestamp(6) DEFAULT now()");
                    case MARIADB ->
                        scene.dice.pick("varchar(60) DEFAULT (UUID())", "datetime(6) DEFAULT CURRENT_TIMESTAMP(6)");
                    default -> "datetime(6) DEFAULT CURRENT_TIMESTAMP(6)";
                });
    }

    private void add(String definition) {
        scene.alter(
                scene.pick().name(),
                "ADD COLUMN " + sql.quote(scene.newColumnName()) + " " + definition
                        + (!sql.isPostgres && scene.dice.oneIn(3) ? " AFTER code" : ""));
    }

    void drop() {
        Place place = pick(ColumnType.values());
        scene.alter(place.table(), "DROP COLUMN " + place.quoted());
    }

    void readd() {
        Place place = pick(ColumnType.values());
        String drop = "DROP COLUMN " + place.quoted();
        String add = "ADD COLUMN " + place.quoted() + " "
                + (scene.dice.oneIn(3) ? anyType() : place.column().type().sql(sql.isPostgres)) + " NULL";
        (scene.dice.oneIn(2) ? List.of(drop, add) : List.of(drop + ", " + add))
                .forEach(clauses -> scene.alter(place.table(), clauses));
    }

    void widen() {
        if (!scene.keepsKeys && scene.dice.oneIn(5)) {
            Table table = scene.pick(Table::isFree);
            retype(new Place(table.name(), table.id(), sql.quote(table.id().name())), "bigint", "");
            return;
        }
        Place place = pick(
                ColumnType.SMALLINT,
                ColumnType.INT,
                ColumnType.BIGINT,
                ColumnType.DECIMAL,
                ColumnType.VARCHAR,
                ColumnType.DATE);
        retype(
                place,
                switch (place.column().type()) {
                    case SMALLINT, INT -> "bigint";
                    case BIGINT, DECIMAL -> "decimal(30,6)";
                    case VARCHAR -> scene.dice.pick("varchar(200)", ColumnType.TEXT.sql(sql.isPostgres));
                    default -> ColumnType.TIMESTAMP.sql(sql.isPostgres);
                },
                "");
    }

    /** Changes stored values with no row in the log, sometimes without even changing the type. */
    void rewrite() {
        Place place = sql.isPostgres
                ? pick(ColumnType.SMALLINT, ColumnType.INT, ColumnType.DECIMAL, ColumnType.TIMESTAMP)
                : pick(ColumnType.DECIMAL, ColumnType.TIMESTAMP);
        ColumnType type = place.column().type();
        if (type == ColumnType.DECIMAL) {
            retype(place, "decimal(24,1)", "");
        } else if (type == ColumnType.TIMESTAMP) {
            retype(place, "date", "");
        } else if (scene.dice.oneIn(2)) {
            retype(place, "bigint", place.quoted() + "::bigint * 100");
        } else {
            retype(place, type.sql(true), place.quoted() + " / 2");
        }
    }

    void intToText() {
        retype(
                pick(ColumnType.SMALLINT, ColumnType.INT, ColumnType.BIGINT),
                scene.dice.pick("varchar(60)", ColumnType.TEXT.sql(sql.isPostgres)),
                "");
    }

    void textToInt() {
        Place place = pick(ColumnType.VARCHAR, ColumnType.TEXT);
        sql.run("UPDATE %1$s SET %2$s = CONCAT('0', CHAR_LENGTH(%2$s)) WHERE NOT (%2$s %3$s '^-?[0-9]{1,18}$')"
                .formatted(sql.quote(place.table()), place.quoted(), sql.isPostgres ? "~" : "REGEXP"));
        retype(place, "bigint", place.quoted() + "::bigint");
    }

    /** MySQL cannot rename a label, so there the new label is added in front, which renumbers the others. */
    void renameLabel() {
        Place place = pick(ColumnType.ENUM);
        List<String> labels = new ArrayList<>(place.column().labels());
        String from = scene.dice.pick(labels);
        String to = "label" + scene.newId();
        if (sql.isPostgres) {
            sql.run("ALTER TYPE mood RENAME VALUE '%s' TO '%s'".formatted(from, to));
            return;
        }
        labels.add(0, to);
        retype(place, "enum('" + String.join("','", labels) + "')", "");
        sql.run("UPDATE %1$s SET %2$s = '%3$s' WHERE %2$s = '%4$s'"
                .formatted(sql.quote(place.table()), place.quoted(), to, from));
        labels.remove(from);
        retype(place, "enum('" + String.join("','", labels) + "')", "");
    }

    private void retype(Place place, String type, String postgresUsing) {
        scene.alter(
                place.table(),
                sql.isPostgres
                        ? "ALTER " + place.quoted() + " TYPE " + type
                                + (postgresUsing.isEmpty() ? "" : " USING " + postgresUsing)
                        : "MODIFY " + place.quoted() + " " + type
                                + (place.column().isNullable() ? " NULL" : " NOT NULL"));
    }

    private String anyType() {
        return scene.dice.pick(List.of(ColumnType.values())).sql(sql.isPostgres);
    }

    private Place pick(ColumnType... types) {
        Predicate<Column> isSuitable = column -> List.of(types).contains(column.type());
        Table table = scene.pick(other -> other.payload().stream().anyMatch(isSuitable));
        Column column =
                scene.dice.pick(table.payload().stream().filter(isSuitable).toList());
        return new Place(table.name(), column, sql.quote(column.name()));
    }
}
