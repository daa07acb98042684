package io.headrace.app.cli;

import io.headrace.engine.io.StoredDocument;
import java.io.IOException;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "erase", description = "Removes records from the journal for good, whether or not a server runs.")
final class EraseCommand implements Callable<Integer> {
    private static final int SHOWN_SEQS = 10;

    @Option(
            names = "--where",
            required = true,
            paramLabel = "EXPR",
            description = "Erase the records for which this is true, and those made from them.")
    private String where = "";

    @Option(names = "--stream", paramLabel = "S", description = "Test only this stream. Repeat it for several.")
    private List<String> streams = new ArrayList<>();

    @Option(names = "--yes", description = "Erase. Without it, the command only shows what would go.")
    private boolean isConfirmed;

    @Mixin
    private ControlOptions control;

    @Override
    public Integer call() throws IOException {
        StoredDocument answer = ask();
        printRecords(answer);
        answer.objects("state")
                .forEach(stage -> Commands.OUT.println((isConfirmed ? "Removed " : "Would remove ")
                        + Terminal.count(stage.whole("entries"), "key") + " from the state of stage '"
                        + stage.text("stage") + "' in flow '" + stage.text("flow") + "'."));
        answer.objects("targets").forEach(EraseCommand::printTarget);
        answer.texts("warnings").forEach(warning -> System.err.println("headrace: " + warning));
        if (!isConfirmed) {
            Commands.OUT.println("Nothing was changed. Add --yes to erase, which cannot be undone.");
        }
        return 0;
    }

    private StoredDocument ask() throws IOException {
        try {
            return control.onJournal("/v1/erase?yes=" + isConfirmed + ControlOptions.query("where", List.of(where))
                    + ControlOptions.query("stream", streams));
        } catch (SocketException e) {
            throw new IOException(
                    "The server went away before it answered. If the erase had begun, the server's next start finishes it and logs the targets that had the records. Then run this command again.",
                    e);
        }
    }

    private void printRecords(StoredDocument answer) {
        long records = answer.whole("records");
        Commands.OUT.println((isConfirmed ? "Erased " : "Would erase ")
                + Terminal.count(records, "record")
                + (records == 0
                        ? "."
                        : ": " + answer.whole("matched") + " matching, and " + (records - answer.whole("matched"))
                                + " made from those."));
        answer.object("streams")
                .asTexts()
                .forEach((stream, count) -> Commands.OUT.println("  " + stream + ": " + count));
        List<String> seqs = answer.texts("seqs");
        if (!seqs.isEmpty()) {
            Commands.OUT.println("  sequences " + String.join(", ", seqs.subList(0, Math.min(SHOWN_SEQS, seqs.size())))
                    + (records > SHOWN_SEQS ? " and " + (records - SHOWN_SEQS) + " more" : ""));
        }
        if (answer.whole("beforeImages") > 0) {
            Commands.OUT.println((isConfirmed ? "Removed" : "Would remove") + " the before image of "
                    + Terminal.count(answer.whole("beforeImages"), "other record") + ".");
        }
    }

    private static void printTarget(StoredDocument copy) {
        String target = "Target '" + copy.text("target") + "' of flow '" + copy.text("flow") + "'";
        if (copy.has("files")) {
            Commands.OUT.println(target + " has them in "
                    + Terminal.count(copy.texts("files").size(), "file") + ":");
            copy.texts("files").forEach(file -> Commands.OUT.println("  " + file));
            printRemedy(copy);
        } else if (copy.has("tables")) {
            Commands.OUT.println(target + " has them in "
                    + Terminal.count(copy.texts("tables").size(), "table") + ":");
            copy.texts("tables").forEach(table -> Commands.OUT.println("  " + table));
            Commands.OUT.println("  Delete their rows there, rewrite the files, and expire the older snapshots.");
        } else if (copy.has("firstSeq")) {
            Commands.OUT.println(target + " may have delivered them, from sequence " + copy.whole("firstSeq")
                    + " on. Remove them at its destination."
                    + (copy.has("failure") ? " It could not be asked: " + copy.text("failure") : ""));
        }
    }

    private static void printRemedy(StoredDocument copy) {
        if (!copy.has("rewind")) {
            Commands.OUT.println(
                    "  No rewind can rewrite the files, because retention has removed other records that the flow delivered. Edit or delete the files yourself.");
            return;
        }
        Commands.OUT.println("  After the erase, rewrite the files with: " + copy.text("rewind"));
        copy.texts("repeats")
                .forEach(target -> Commands.OUT.println("  That rewind gives target '" + target
                        + "' its records from sequence " + copy.whole("firstSeq") + " on a second time."));
    }
}
