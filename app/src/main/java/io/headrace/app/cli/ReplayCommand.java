package io.headrace.app.cli;

import io.headrace.core.replay.Replay;
import io.headrace.core.replay.ReplayQuery;
import io.headrace.core.stage.Through;
import io.headrace.server.config.ServerConfig;
import io.headrace.storage.FolderReader;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "replay",
        description = "Prints records as JSON lines, whether or not a server runs.",
        footer = "%nPOS is a sequence, a 35-digit change sequence, an ISO 8601 time, or an age such as 15m.")
final class ReplayCommand implements Callable<Integer> {
    private final Map<String, String> query = new LinkedHashMap<>();

    @Mixin
    private ConfigOptions options;

    @Option(names = "--stream", paramLabel = "S", description = "Only this stream. Repeat it for several.")
    void streams(List<String> names) {
        query.put("stream", String.join(",", names));
    }

    @Option(names = "--from", paramLabel = "POS", description = "Start here.")
    void from(String position) {
        query.put("from", position);
    }

    @Option(names = "--after", paramLabel = "SEQ", description = "Start after this sequence.")
    void after(String seq) {
        query.put("after", seq);
    }

    @Option(names = "--to", paramLabel = "POS", description = "End here. A time is itself excluded.")
    void to(String position) {
        query.put("to", position);
    }

    @Option(names = "--limit", paramLabel = "N", description = "Print at most this many records.")
    void limit(String count) {
        query.put("limit", count);
    }

    @Option(names = "--values", description = "Print values without their headers.")
    void values(boolean on) {
        query.put("values", Boolean.toString(on));
    }

    @Option(names = "--follow", description = "Wait for new records.")
    void follow(boolean on) {
        query.put("follow", Boolean.toString(on));
    }

    @Option(names = "--where", paramLabel = "EXPR", description = "Only records for which this is true.")
    void where(String condition) {
        query.put("where", condition);
    }

    @Option(names = "--skip-failed", description = "Pass over records for which --where fails, and say how many.")
    void skipFailed(boolean on) {
        query.put("skipFailed", Boolean.toString(on));
    }

    @Option(
            names = "--through",
            paramLabel = "FLOW",
            description = "Apply this flow's stages first. Nothing is delivered.")
    private @Nullable String flow;

    @Override
    public Integer call() throws IOException {
        ServerConfig config = options.load();
        ReplayQuery parsed = ReplayQuery.parse(query, "--", Instant.now(), config.scope());
        Through stages = flow == null ? null : new Through(flow, config.flow(flow), config.limits(), Instant.now());
        FolderReader journal = FolderReader.open(config.data());
        StandardOutput.print(out -> {
            try (Replay replay = new Replay(journal, parsed, stages, out)) {
                replay.reportSkipsTo(ReplayCommand::tellSkips);
                replay.run(() -> true);
            }
        });
        return 0;
    }

    private static void tellSkips(long count, String firstFailure) {
        if (count > 0) {
            System.err.println(
                    "Passed over " + Terminal.count(count, "record") + " for which --where failed. " + firstFailure);
        }
    }
}
