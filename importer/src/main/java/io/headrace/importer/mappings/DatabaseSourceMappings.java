package io.headrace.importer.mappings;

import static java.util.Objects.requireNonNullElse;

import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Parameters;
import io.headrace.importer.draft.Step;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/** The origins that read a database. */
final class DatabaseSourceMappings {
    private static final String OPERATION = "record:attribute('Q_H_OPERATION')";

    private DatabaseSourceMappings() {}

    static void query(Options options, Draft draft) {
        Step step = DatabaseMappings.connect(options, draft, draft.addSource("jdbc-query"), false);
        String query =
                DatabaseMappings.tidy(options.choice("query", "")).replaceAll("(?i)'?\\$\\{offset}'?", "\\${OFFSET}");
        String filled = draft.evaluated(query);
        step.put("query", filled);
        if (options.flag("isIncrementalMode", true)) {
            step.put("offsetColumn", options.text("offsetColumn")).put("initialOffset", options.text("initialOffset"));
        } else if (filled.contains("${OFFSET}")) {
            draft.undecided("A query that is read whole in each run cannot use ${OFFSET}. Take that condition out.");
        }
        options.skip("offsetColumn|initialOffset");
        options.choice("jdbcRecordType", "LIST_MAP", Map.of("LIST_MAP", true, "MAP", true));
        step.put("interval", options.duration("queryInterval", "s"))
                .put("attributes", options.flag("createJDBCNsHeaders", true))
                .put("attributePrefix", options.text("jdbcNsHeaderPrefix"));
    }

    static void tables(Options options, Draft draft) {
        Step step = DatabaseMappings.connect(options, draft, draft.addSource("jdbc-tables"), false);
        List<String> tables = new ArrayList<>();
        Set<List<String>> offsets = new HashSet<>();
        for (Options row : options.rows("tableConfigs")) {
            String schema = row.choice("schema", "");
            row.list(row.flag("isTablePatternListProvided", false) ? "tablePatternList" : "tablePattern")
                    .forEach(table -> tables.add(tablePattern(schema, table, draft)));
            List<String> columns = row.list("offsetColumns");
            offsets.add(row.flag("overrideDefaultOffsetColumns", false) ? columns : List.of());
            row.skip("tablePattern(List)?|enableNonIncremental");
        }
        step.put("tables", tables);
        List<String> columns = offsets.stream().flatMap(List::stream).toList();
        if (offsets.size() > 1 || columns.size() > 1) {
            draft.undecided("A source has one offsetColumn for all its tables. Write a source for each column.");
        } else if (!columns.isEmpty()) {
            step.put("offsetColumn", draft.constant(columns.get(0)));
        }
    }

    static void binaryLog(Options options, Draft draft) {
        Step step = draft.addSource("mysql-cdc");
        String host = options.text("hostname");
        DatabaseMappings.connect(options, draft, step, false);
        if (host != null) {
            step.put(
                    "url",
                    "jdbc:mysql://" + host + ":" + requireNonNullElse(options.text("port"), "3306") + "/"
                            + (options.flag("useSsl", false) ? "?sslMode=trust" : ""));
        }
        List<String> included = tablePatterns(options.choice("includeTables", ""), draft);
        step.put("tables", included.isEmpty() ? List.of("*.*") : included)
                .put("exclude", tablePatterns(options.choice("ignoreTables", ""), draft))
                .put("fullLoad", false)
                .put("serverId", options.positive("serverId"));
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("/Type", "${" + OPERATION + "}");
        fields.put("/Database", "${record:attribute('jdbc.schema')}");
        fields.put("/Table", "${record:attribute('jdbc.tables')}");
        fields.put("/Timestamp", "${record:attribute('Q_H_TIMESTAMP')}");
        fields.put("/Offset", "${record:attribute('Q_H_STREAM_POSITION')}");
        draft.addStage("rename")
                .put("fields", Map.of("/", "/Data"))
                .comment("These four stages give each change the layout that StreamSets gives it.");
        draft.addStage("rename")
                .put("when", "${" + OPERATION + " == 'DELETE'}")
                .put("fields", Map.of("/Data", "/OldData"));
        draft.addStage("expression")
                .put("when", "${" + OPERATION + " == 'UPDATE'}")
                .put("fields", Map.of("/OldData", "${record:before('/')}"));
        draft.addStage("expression").put("fields", fields);
        draft.note(
                "Records have no BinLogFilename, BinLogPosition, ServerId, GTID or SeqNo, and Timestamp and Offset are text in Headrace's own form."
                        + " The jdbc and iceberg targets apply changes as the source gives them, so for those remove the stages that change the layout.");
    }

    static void postgres(Options options, Draft draft) {
        Step step = DatabaseMappings.connect(options, draft, draft.addSource("postgres-cdc"), false);
        step.put(
                        "tables",
                        options.rows("schemaTableConfigs").stream()
                                .map(row -> tablePattern(row.choice("schema", "%"), row.choice("table", "%"), draft))
                                .toList())
                .put("fullLoad", false);
        String sslMode = options.choice("sslMode", "DISABLED", Map.of("DISABLED", "", "REQUIRED", "sslmode=require"));
        if (sslMode != null && !sslMode.isEmpty()) {
            String url = String.valueOf(step.keys().get("url"));
            step.put("url", url + (draft.resolve(url).contains("?") ? '&' : '?') + sslMode);
        }
        options.choice("startValue", "LATEST", Map.of("LATEST", true));
        Set<String> operations = Set.copyOf(options.list("postgresChangeTypes"));
        if (!operations.isEmpty() && operations.size() < 3) {
            draft.undecided("The source captures every kind of change. Add a filter stage on Q_H_OPERATION.");
        }
        options.skip(
                "slot|removeSlotOnClose|start(Date|LSN)|dbTimeZone|minVersion|replicationType|decoderValue|changeTypes|unsupportedFieldOp|sendUnsupportedFields");
        draft.note("The source makes a replication slot of its own, which lasts until you drop it.");
        draft.undecided(
                "The source gives a change record for each row, and not wal2json's record for each transaction. Remove the stages that take those records apart.");
    }

    private static List<String> tablePatterns(String list, Draft draft) {
        return Stream.of(list.split("\\s*,\\s*"))
                .filter(each -> !each.isBlank())
                .map(each -> tablePattern("", each, draft))
                .toList();
    }

    /** Turns SQL's wildcard into Headrace's, also inside the value of a parameter. */
    private static String tablePattern(String schema, String table, Draft draft) {
        return draft.constant(Parameters.EXPRESSION
                .matcher((schema.isEmpty() ? table : schema + "." + table).replace('%', '*'))
                .replaceAll(each -> Matcher.quoteReplacement(
                        draft.resolve(each.group()).matches("(?s).*%.*|")
                                ? "${str:replace("
                                        + each.group().substring(2, each.group().length() - 1) + ", '%', '*')}"
                                : each.group())));
    }
}
