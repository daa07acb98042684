package io.headrace.plugins.jdbc.mysql;

import io.headrace.kit.table.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads the clauses of an ALTER TABLE. Any clause that is not known to be harmless or exact makes the table stale. */
final class Alteration {
    private static final String INDEXES = "INDEX|KEY|FULLTEXT|SPATIAL|UNIQUE|CHECK";
    private static final String OPTIONS =
            "COMMENT|AUTO_INCREMENT|ALGORITHM|LOCK|FORCE|ROW_FORMAT|STATS_PERSISTENT|STATS_SAMPLE_PAGES";

    /** The types whose constant defaults are read here. A literal of any other might be rounded or padded. */
    private static final String WHOLE_TYPES = "TINYINT|SMALLINT|MEDIUMINT|INT|INTEGER|BIGINT|BOOL|BOOLEAN";

    final Map<String, String> renamed = new LinkedHashMap<>();
    final List<String> added = new ArrayList<>();
    final Map<String, String> defaults = new LinkedHashMap<>();
    final List<String> dropped = new ArrayList<>();

    /** Other tables that get or lose rows: the table's new name, or one that is exchanged with a partition. */
    final List<TableName> others = new ArrayList<>();

    boolean isRenamed;
    private boolean isUnderstood = true;

    Alteration(Words statement, String schema) {
        for (Words clause : statement.clauses()) {
            Words whole = clause.rest();
            isUnderstood &= isHarmless(clause.rest()) || readColumnChange(clause.rest());
            if (clause.take("RENAME") && !clause.take("COLUMN|INDEX|KEY")) {
                clause.skip("TO|AS");
                others.add(clause.table(schema));
                isRenamed = true;
            } else if (whole.find("WITH|TO|CONVERT", "TABLE")) {
                others.add(whole.table(schema));
            }
        }
    }

    /** Whether a copy can make the change by itself. */
    boolean isExact() {
        return isUnderstood
                && Stream.of(renamed.keySet(), added, dropped)
                                .filter(names -> !names.isEmpty())
                                .count()
                        <= 1
                && (renamed.size() == 1
                        || renamed.values().stream()
                                .noneMatch(name -> renamed.keySet().stream().anyMatch(name::equalsIgnoreCase)));
    }

    private static boolean isHarmless(Words clause) {
        if (clause.take("ADD", "CONSTRAINT")) {
            return clause.take(INDEXES)
                    || (!clause.take("PRIMARY|FOREIGN") && !clause.next().isEmpty() && clause.take(INDEXES));
        }
        if (clause.take("DROP", "INDEX|KEY|CHECK")) {
            return !clause.name().equalsIgnoreCase("PRIMARY");
        }
        if (clause.take(OPTIONS) || clause.take("ENGINE")) {
            return !clause.find("PARTITION|VERSIONING|BLACKHOLE");
        }
        return clause.take("ADD", INDEXES + "|PARTITION")
                || clause.take("RENAME|ALTER", "INDEX|KEY")
                || clause.take("ENABLE|DISABLE", "KEYS")
                || clause.take("ANALYZE|OPTIMIZE|REBUILD", "PARTITION")
                || (clause.take("ALTER") && clause.find("SET|DROP", "DEFAULT"));
    }

    private boolean readColumnChange(Words clause) {
        if (clause.take("RENAME", "COLUMN")) {
            String old = clause.name();
            return clause.take("TO") && renamed.put(old, clause.name()) == null;
        }
        if (clause.take("DROP") && !clause.take("PRIMARY|FOREIGN|CONSTRAINT|PARTITION|SYSTEM|PERIOD|INDEX|KEY")) {
            clause.skip("COLUMN");
            return dropped.add(clause.name()) && !clause.hasNext();
        }
        if (clause.take("ADD") && !clause.take("PRIMARY|FOREIGN|CONSTRAINT|SYSTEM|PERIOD|(")) {
            clause.skip("COLUMN");
            return !clause.take("IF|(") && readNewColumn(clause.name(), clause);
        }
        return false;
    }

    private boolean readNewColumn(String name, Words definition) {
        boolean isWhole = definition.take(WHOLE_TYPES);
        boolean isText = !isWhole && definition.take("VARCHAR");
        if (!isWhole
                && !isText
                && (definition.take("TIMESTAMP|SERIAL") || definition.next().isEmpty())) {
            return false;
        }
        definition.names();
        String value = "NULL";
        boolean isRequired = false;
        while (definition.hasNext()) {
            if (definition.take("DEFAULT")) {
                value = (definition.take("-") ? "-" : "") + definition.next();
            } else if (definition.take("NOT", "NULL")) {
                isRequired = true;
            } else if (definition.take("COMMENT|AFTER|COLLATE")) {
                definition.next();
            } else if (!definition.take("NULL|UNSIGNED|FIRST")) {
                return false;
            }
        }
        added.add(name);
        if (value.equalsIgnoreCase("NULL")) {
            return !isRequired;
        }
        // Only ASCII is the same in every client's character set.
        defaults.put(name, isText ? value.replaceAll("^'|'$", "") : value);
        return isWhole ? value.matches("0|-?[1-9]\\d*") : isText && value.matches("'[ -~&&[^'\\\\]]*(?<! )'");
    }
}
