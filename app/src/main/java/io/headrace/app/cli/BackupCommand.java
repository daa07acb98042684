package io.headrace.app.cli;

import io.headrace.engine.io.Disk;
import io.headrace.storage.Backup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        description =
                "Copies the journal to a folder, whether or not a server runs. Repeated, it copies only what is new.")
final class BackupCommand implements Callable<Integer> {
    @Parameters(paramLabel = "BACKUP", description = "An empty folder, or an earlier backup of this journal.")
    private Path backup = Path.of("");

    @Mixin
    private FolderOptions folder;

    @Option(names = "--prune", description = "Drop from the backup what retention has removed from the journal.")
    private boolean prune;

    @Override
    public Integer call() throws IOException {
        Backup.BackupResult result = Backup.take(folder.load().data(), backup, prune, new Disk());
        result.missed()
                .forEach(range -> System.err.println("headrace: retention removed sequences " + range
                        + " before a backup had them. Back up more often, or retain more."));
        result.missedStreams()
                .forEach(stream -> System.err.println("headrace: retention removed records of stream '" + stream
                        + "' before a backup had them. If you need those, back up more often, or retain more."));
        if (result.hasPendingErase()) {
            System.err.println(
                    "headrace: an erase is unfinished, so the backup may hold its records. Start the server if it is not running, and back up again once the erase has finished.");
        }
        if (result.hasUnexamined()) {
            System.err.println(
                    "headrace: the backup keeps records that retention has removed from the journal, and an erase examines only the journal. Run this again with --prune to drop them.");
        }
        return report(result, backup, "Run 'headrace verify'.");
    }

    static int report(Backup.BackupResult result, Path folder, String fix) {
        System.out.println(folder + " holds "
                + (result.lastSeq() < result.firstSeq()
                        ? "no records"
                        : "sequences " + result.firstSeq() + " to " + result.lastSeq())
                + "; " + Terminal.count(result.copiedBytes(), "byte") + " copied");
        result.damage()
                .forEach(range -> System.err.println(
                        "headrace: sequences " + range + " are damaged, and the rest is copied. " + fix));
        return result.damage().isEmpty() && result.missed().isEmpty() ? 0 : Commands.FAILURE;
    }
}
