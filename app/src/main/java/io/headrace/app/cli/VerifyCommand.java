package io.headrace.app.cli;

import io.headrace.engine.io.Disk;
import io.headrace.storage.FolderReader;
import io.headrace.storage.Repair;
import io.headrace.storage.Verification;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "verify", description = "Checks every block. Exits 1, naming the damaged sequences, if any is unsound.")
final class VerifyCommand implements Callable<Integer> {
    @Mixin
    private ConfigOptions options;

    @Option(
            names = "--repair",
            description =
                    "Set damaged blocks aside and give their records up, so that flows and replays go on past them.")
    private boolean repair;

    @Override
    public Integer call() throws IOException {
        PrintWriter out = Commands.OUT;
        Path data = options.load().data();
        FolderReader journal = FolderReader.open(data);
        Verification result = Verification.of(journal);
        boolean isDamaged = !result.damage().isEmpty();
        if (repair && isDamaged) {
            Repair.of(data, result.damage(), new Disk());
        } else {
            result.damage()
                    .forEach(damage -> out.println("damaged: " + damage.error().getMessage()));
        }
        journal.lost()
                .forEach(range ->
                        out.println("lost: sequences " + range + " were given up by a repair, or missed by a backup"));
        if (journal.tailBytes() > 0) {
            out.println("unfinished: " + journal.tailBytes() + " bytes after sequence " + result.lastSeq()
                    + " were never known to be durable. The next start sets them aside.");
        }
        journal.setAside().forEach(file -> out.println("set aside: " + file));
        String sound =
                Terminal.count(result.records(), "record") + " in " + Terminal.count(result.blocks(), "sound block");
        if (!isDamaged || repair) {
            out.println((isDamaged ? "repaired: " : "ok: ") + sound + ", through sequence " + result.lastSeq());
            return 0;
        }
        String ranges = result.damage().stream()
                .map(damage -> damage.range().toString())
                .collect(Collectors.joining(", "));
        System.err.println(
                "headrace: sequences " + ranges + " are damaged. There are " + sound + ", which --repair keeps.");
        return Commands.FAILURE;
    }
}
