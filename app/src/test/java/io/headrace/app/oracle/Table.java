package io.headrace.app.oracle;

import java.util.List;
import java.util.Optional;

/**
 * A source table as the catalog describes it.
 *
 * <p>Every table starts with an integer column, first named {@code id}, and has the text columns {@code code} and
 * {@code region}. Keys are made of the first two. No step drops these three, or alters {@code region}.
 *
 * @param key the primary key's columns, or none
 * @param keyName the name of the primary key's constraint
 */
record Table(String name, List<Column> columns, List<String> key, String keyName) {
    static final String PARTITIONED = "parted";
    static final String DEFERRED = "deferred";
    static final String MYISAM = "unsafe";
    static final String VERSIONED = "versioned";
    static final String PARENT = "ref0";
    static final String CHILD = "ref1";
    static final String GRANDCHILD = "ref2";

    /** Steps leave this table alone. A row in its copy shows that the flow has come that far. */
    static final String PROGRESS = "zz_progress";

    /** The column that refers to the parent table. A child without it shares its parent's key. */
    static final String LINK = "up";

    /**
     * @param labels an enum's labels
     * @param ignoresCase whether the column's collation takes similar text for equal
     */
    record Column(
            String name,
            ColumnType type,
            boolean isNullable,
            boolean isGenerated,
            boolean ignoresCase,
            List<String> labels) {}

    Column id() {
        return columns.get(0);
    }

    Optional<Column> column(String wanted) {
        return columns.stream().filter(column -> column.name().equals(wanted)).findFirst();
    }

    List<Column> writable() {
        return columns.stream().filter(column -> !column.isGenerated()).toList();
    }

    /** The columns that DDL may do anything to. */
    List<Column> payload() {
        return writable().stream()
                .skip(1)
                .filter(column -> !List.of("code", "region", LINK).contains(column.name()))
                .toList();
    }

    /** Whether DDL may rename or drop the table, or change its key. */
    boolean isFree() {
        return name.matches("(t|Tab )\\d+");
    }

    boolean isReferenced() {
        return name.equals(PARENT) || name.equals(CHILD);
    }

    boolean sharesParentKey() {
        return name.equals(CHILD) && column(LINK).isEmpty();
    }
}
