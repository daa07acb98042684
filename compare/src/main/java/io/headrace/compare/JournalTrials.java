package io.headrace.compare;

import io.netty.channel.EventLoop;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import org.agrona.IoUtil;

/** The part {@code journal}: what rewriting closed segments saves, and what it costs. */
record JournalTrials(Path folder, EventLoop loop, ComparisonPlan plan, Results results, Predicate<String> isWanted) {
    /** The values of {@code --journal}. */
    enum Kind {
        LOGS,
        REQUESTS,
        INGEST,
        REPLAY,
        RARE_STREAM,
        ERRORS;

        /** Picocli accepts this spelling too. */
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** Each trial has servers of its own, whose data is deleted before the next trial. */
    void run(Set<Kind> kinds, List<Path> logs) throws IOException, InterruptedException {
        for (Kind kind : kinds) {
            Path peers = folder.resolve("journal-peers");
            try (Contenders contenders = new Contenders(peers)) {
                switch (kind) {
                    case LOGS -> new DiskTrials(this).logs(logs, contenders);
                    case REQUESTS -> new DiskTrials(this).requests();
                    case INGEST -> new RewritingTrial(this).run();
                    case REPLAY -> new HistoryTrial(this).run(contenders);
                    case RARE_STREAM -> new RareStreamTrial(this).run();
                    case ERRORS -> new FailedRecordsTrial(this).run();
                }
            }
            IoUtil.delete(peers.toFile(), true);
        }
    }

    JournalServer start(String config) throws IOException {
        return new JournalServer(folder, loop, config);
    }

    Rounds rounds() {
        return new Rounds(loop, plan, results);
    }
}
