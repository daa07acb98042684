package io.headrace.app.cli;

import io.headrace.engine.io.StoredDocument;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "validate",
        description = "Compares a flow's replicas with their source, and names the rows that differ.")
final class ValidateCommand implements Callable<Integer> {
    @Parameters(arity = "0..1", paramLabel = "CONFIG", description = "A YAML config file, or a folder of them.")
    private @Nullable Path file;

    @Option(names = "--flow", required = true, paramLabel = "F", description = "The flow.")
    private String flow = "";

    @Option(names = "--table", paramLabel = "T", description = "Only this table. Repeat it for several.")
    private List<String> tables = new ArrayList<>();

    @Option(names = "--ignore", paramLabel = "COLUMN", description = "Leave this column out. Repeat it for several.")
    private List<String> ignored = new ArrayList<>();

    @Option(names = "--repair", description = "Load the tables that differ again, and then compare them again.")
    private boolean repair;

    @Mixin
    private ControlOptions control;

    @Override
    public Integer call() throws IOException {
        if (file != null) {
            control.useConfig(file);
        }
        String query = "repair=" + repair + ControlOptions.query("flow", List.of(flow))
                + ControlOptions.query("table", tables) + ControlOptions.query("ignore", ignored);
        Map<String, Boolean> isEqual = new HashMap<>();
        for (StoredDocument table : control.onTables("validate", query).objects("tables")) {
            String name = table.text("table") + " in " + table.text("target") + " (" + table.text("copy") + ")";
            isEqual.put(name, table.text("result").equals("equal"));
            Commands.OUT.println(name
                    + (table.members().containsKey("afterRepair") ? ", after the repair: " : ": ")
                    + verdict(table));
            if (table.text("result").equals("differs")) {
                table.texts("examples").forEach(example -> Commands.OUT.println("  " + example));
            }
        }
        return isEqual.containsValue(false) ? Commands.FAILURE : 0;
    }

    private static String verdict(StoredDocument table) {
        if (table.has("reason")) {
            return "not compared, because the table is stopped: " + table.text("reason");
        }
        if (table.text("result").equals("changing")) {
            return "not compared, because it was loaded, altered or truncated meanwhile. Try again once the flow has caught up.";
        }
        long changing = table.whole("changing");
        return (table.text("result").equals("equal")
                        ? "equal, " + Terminal.count(table.whole("rows"), "row")
                        : "%d different, %d missing and %d extra, of %s"
                                .formatted(
                                        table.whole("different"),
                                        table.whole("missing"),
                                        table.whole("extra"),
                                        Terminal.count(table.whole("rows"), "row")))
                + (changing == 0 ? "" : " (" + changing + " not compared, because changes to them are on their way)");
    }
}
