package io.headrace.server.sim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitCursor;
import io.headrace.core.block.CommitRecords;
import io.headrace.core.journal.ExpiredStreams;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.JournalReader;
import io.headrace.engine.record.JournalTime;
import io.headrace.rig.Output;
import io.headrace.testkit.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Remembers every record that has been visible, and holds the journal and the flow's output to that. */
final class Witness {
    private static final Pattern ID = Pattern.compile("\\{\"id\":(\\d+)");

    /** The simulated clock drifts, and loses the time during which it is set back across a stop. */
    private static final long TOLERANCE_MICROS = 600_000_000;

    private record Seen(String stream, String value, long micros) {}

    private final List<Seen> history = new ArrayList<>();
    private final Set<String> stored = new HashSet<>();
    private final Map<Path, List<String>> consumed = new TreeMap<>();

    private final Set<Long> expired = new HashSet<>();
    private final Erasures erasures;
    private long expectedSeq;

    Witness(Erasures erasures) {
        this.erasures = erasures;
    }

    int expiredCount() {
        return expired.size();
    }

    int idAt(long seq) {
        return id(history.get((int) seq - 1).value());
    }

    /** The ids of the input records that the journal still has. */
    List<Integer> keptIds(long firstSeq) {
        return LongStream.rangeClosed(firstSeq, history.size())
                .filter(seq -> history.get((int) seq - 1).stream().equals("in") && !expired.contains(seq))
                .mapToObj(this::idAt)
                .filter(id -> !erasures.isDecided(id))
                .toList();
    }

    boolean hasRecords() {
        return !history.isEmpty();
    }

    /** Reads what is new or, after a restart, everything that is kept. */
    void read(JournalReader journal, boolean everything, Instant trueTime) throws IOException {
        assertThat(journal.durableSeq()).as("what was visible is still there").isGreaterThanOrEqualTo(history.size());
        expectedSeq = everything ? journal.firstSeq() : history.size() + 1L;
        ExpiredStreams marks = journal.expired();
        CommitRecords record = new CommitRecords((stream, first, last, isExpired) -> LongStream.rangeClosed(first, last)
                .filter(seq -> seq >= expectedSeq)
                .forEach(seq -> takeRemoved(seq, stream, isExpired, marks)));
        try (CommitCursor commits = new CommitCursor(journal.openAt(JournalBound.atSeq(expectedSeq)))) {
            for (Commit commit = commits.next(); commit != null; commit = commits.next()) {
                for (record.wrap(commit, commits.firstSeq()); record.next(); ) {
                    if (record.seq() >= expectedSeq) {
                        assertThat(record.seq()).as("sequences have no gap").isEqualTo(expectedSeq++);
                        String value = record.bytes()
                                .getStringWithoutLengthUtf8(record.payloadOffset(), record.payloadLength());
                        take(record.seq(), new Seen(record.stream(), brief(value), commit.micros()), trueTime);
                    }
                }
            }
        }
        assertThat(expectedSeq - 1).as("the journal reads to its end").isEqualTo(journal.durableSeq());
    }

    void checkAcknowledged(long firstSeq, List<String> values) {
        assertThat(history.stream().skip(firstSeq - 1).limit(values.size()).map(Seen::value))
                .as("acknowledged records are stored whole, at their sequences")
                .containsExactlyElementsOf(values.stream().map(Witness::brief).toList());
    }

    void checkRefused(List<String> values) {
        assertThat(stored).as("a refused request is not stored").doesNotContain(brief(values.get(0)));
    }

    void checkExpired(long firstKeptSeq, Instant oldestWanted) {
        if (firstKeptSeq > 1) {
            assertThat(history.get((int) firstKeptSeq - 2).micros())
                    .as("only old records expire")
                    .isLessThanOrEqualTo(JournalTime.micros(oldestWanted));
        }
    }

    void consume(Path file) throws IOException {
        assertThat(consumed.put(file, Output.linesOf(file)))
                .as("a finished file appears once")
                .isNull();
    }

    /** Once the flow has delivered everything, each record is in the errors or in both targets: once, and in order. An erased one is there once at most. */
    void checkDelivered(Path root) throws IOException {
        for (Path file : Output.files(root)) {
            consume(file);
        }
        assertThat(Stream.concat(values("copy"), values("errors.land"))).doesNotHaveDuplicates();
        assertThat(consumed.values().stream().flatMap(List::stream).map(Witness::brief))
                .doesNotHaveDuplicates();
        assertThat(values("events.erase").map(event -> Json.parse(event).get("erase")))
                .as("each erase is audited once")
                .doesNotHaveDuplicates();
        List<String> good = values("in")
                .filter(this::isKept)
                .filter(value -> id(value) % 7 != 0)
                .toList();
        assertThat(values("copy").filter(this::isKept)).as("the stream target").containsExactlyElementsOf(good);
        assertThat(values("errors.land").filter(this::isKept))
                .as("the error records")
                .containsExactlyElementsOf(values("in")
                        .filter(this::isKept)
                        .filter(value -> id(value) % 7 == 0)
                        .toList());
        assertThat(consumed.values().stream()
                        .flatMap(List::stream)
                        .map(Witness::brief)
                        .filter(this::isKept))
                .as("the files")
                .containsExactlyElementsOf(good.stream()
                        .sorted(Comparator.comparing(value -> id(value) % 3))
                        .toList());
        List<JsonNode> events = values("events.land").map(Json::parse).toList();
        assertThat(events.stream()
                        .flatMap(event -> event.path("seqs").valueStream())
                        .map(JsonNode::asInt))
                .as("each error record that retention removes is named once")
                .doesNotHaveDuplicates()
                .allMatch(seq -> history.get(seq - 1).stream().equals("errors.land"));
        assertThat(events.stream()
                        .filter(event -> !event.has("seqs"))
                        .map(event -> Path.of(event.get("filepath").asText())))
                .as("each file is announced once")
                .containsExactlyInAnyOrderElementsOf(consumed.keySet());
        assertThat(Output.unfinished(root)).isEmpty();
    }

    private void takeRemoved(long seq, String stream, boolean isExpired, ExpiredStreams marks) {
        assertThat(seq).as("sequences have no gap").isEqualTo(expectedSeq++);
        assertThat(stream).as("the stream of removed sequence %d", seq).isEqualTo(history.get((int) seq - 1).stream());
        if (isExpired) {
            assertThat(marks.seqOf(stream))
                    .as("readers are told of every expired record")
                    .isGreaterThanOrEqualTo(seq);
            expired.add(seq);
        } else {
            erasures.decide(idAt(seq));
        }
    }

    private void take(long seq, Seen seen, Instant trueTime) {
        if (!seen.stream().startsWith("events.")) {
            erasures.checkKept(id(seen.value()));
        }
        if (seq <= history.size()) {
            assertThat(seen).as("sequence %d never changes", seq).isEqualTo(history.get((int) seq - 1));
            return;
        }
        assertThat(!seen.stream().equals("in") || stored.add(seen.value()))
                .as("%s is stored once", seen)
                .isTrue();
        assertThat(seen.micros())
                .as("time never steps back")
                .isGreaterThanOrEqualTo(
                        hasRecords() ? history.get(history.size() - 1).micros() : 0);
        assertThat(Math.abs(seen.micros() - JournalTime.micros(trueTime)))
                .as("time does not leap")
                .isLessThan(TOLERANCE_MICROS);
        history.add(seen);
        if (seen.stream().equals("events.erase")) {
            Json.parse(seen.value()).get("seqs").forEach(erased -> erasures.decide(idAt(erased.asLong())));
        }
    }

    private boolean isKept(String value) {
        return !erasures.isDecided(id(value));
    }

    private Stream<String> values(String stream) {
        return history.stream().filter(seen -> seen.stream().equals(stream)).map(Seen::value);
    }

    private static String brief(String value) {
        Matcher id = ID.matcher(value);
        return id.lookingAt() ? id.group(1) + ":" + value.length() + ":" + value.hashCode() : value;
    }

    private static int id(String brief) {
        return Integer.parseInt(brief.substring(0, brief.indexOf(':')));
    }
}
