package io.headrace.app.cli;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "table", description = "Lists captured tables, loads them again, or carries their sequences over.")
final class TableCommand {
    private static final List<String> HEADINGS =
            List.of("SOURCE", "TABLE", "STATE", "LOADED", "INSERTS", "UPDATES", "DELETES", "TRUNCATES", "LAST CHANGE");

    @Command(description = "Shows each table's state, load progress, counts by operation and last change.")
    void list(
            @Option(names = "--json", description = "Print the list as JSON.") boolean json,
            @Mixin ControlOptions control)
            throws IOException {
        Map<String, Object> answer =
                control.ask(admin -> admin.get("/v1/tables")).document();
        if (json) {
            Commands.OUT.println(Documents.write(answer));
            return;
        }
        List<List<String>> rows = new ArrayList<>(List.of(HEADINGS));
        List<String> notes = new ArrayList<>();
        for (StoredDocument table : new StoredDocument("The server's answer", answer).objects("tables")) {
            Map<?, ?> figures = table.members();
            String state = table.text("state");
            if (figures.get("reason") instanceof String reason) {
                notes.add(table.text("table") + " is " + state + ": " + reason);
            }
            for (Map.Entry<?, ?> copy : ((Map<?, ?>) requireNonNull(figures.get("copies"))).entrySet()) {
                Map<?, ?> ofCopy = (Map<?, ?>) copy.getValue();
                state = state.equals("streaming") ? String.valueOf(ofCopy.get("state")) : state;
                if (ofCopy.get("reason") instanceof String reason) {
                    notes.add(table.text("table") + " is " + ofCopy.get("state") + " in " + copy.getKey() + ": "
                            + reason);
                }
            }
            List<String> row = new ArrayList<>(List.of(table.text("source"), table.text("table"), state));
            row.add(figures.get("loaded")
                    + (figures.containsKey("estimate") ? " of about " + figures.get("estimate") : ""));
            Stream.of("inserts", "updates", "deletes", "truncates", "lastChange")
                    .forEach(name -> row.add(Objects.toString(figures.get(name), "-")));
            rows.add(row);
        }
        Terminal.columns(rows).forEach(Commands.OUT::println);
        notes.forEach(note -> Commands.OUT.println("\n" + note));
    }

    @Command(description = "Loads tables again, and replaces the rows of their copies. Other tables keep streaming.")
    void reload(
            @Parameters(
                            arity = "1..*",
                            paramLabel = "TABLE",
                            description = "A table, with or without its schema, or * for all.")
                    List<String> tables,
            @Option(names = "--source", paramLabel = "ID", description = "The source, if several have such a table.")
                    @Nullable
                    String source,
            @Mixin ControlOptions control)
            throws IOException {
        String query = ControlOptions.query("table", tables)
                + ControlOptions.query("source", Stream.ofNullable(source).toList());
        control.onTables("reload", query)
                .texts("reloading")
                .forEach(table -> Commands.OUT.println(table + ": will be loaded again"));
    }

    @Command(description = "Sets the sequences of a flow's replicas to those of its source, for a cutover.")
    int sequences(
            @Option(names = "--flow", required = true, paramLabel = "F", description = "The flow.") String flow,
            @Mixin ControlOptions control)
            throws IOException {
        List<String> lines = control.onTables("sequences", ControlOptions.query("flow", List.of(flow)))
                .texts("sequences");
        (lines.isEmpty() ? List.of("The flow's replicas have no sequences to set.") : lines)
                .forEach(Commands.OUT::println);
        return lines.stream().anyMatch(line -> line.contains(" was not carried over: ")) ? Commands.FAILURE : 0;
    }
}
