package io.headrace.core.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.core.config.Fingerprint;
import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.FlowStart;
import io.headrace.core.config.StageConfig;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.io.StoredDocument;
import io.headrace.kit.Digests;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A folder with the state of a flow's stages as it was at one place in the journal, and the document that describes it. */
public record StateSnapshot(Path folder, StoredDocument document) {
    /** The document's file. A folder that lacks it is unfinished. */
    public static final String FILE = "snapshot.json";

    /** The last input that the state holds. Its generation means nothing. */
    public Progress place() {
        return Progress.from(document.object("place"));
    }

    /** The flow had no further input through this sequence, so it needs the journal only after it. */
    public long throughSeq() {
        return document.whole("throughSeq");
    }

    public Instant takenAt() {
        return Instant.ofEpochMilli(document.whole("takenMillis"));
    }

    /** The digest of all the config that the state depends on. */
    public String feed() {
        return document.text("feed");
    }

    /** The stateful stages for which the snapshot has no state that fits. */
    public List<String> unfitStages(FlowConfig flow) {
        return flow.stages().stream()
                .filter(stage -> stage.state().isPresent() && stateOf(stage) == null)
                .map(StageConfig::name)
                .toList();
    }

    /** The digest of a flow's streams, of where it starts, and of its stages through the last stateful one. */
    public static String feedOf(FlowConfig flow, FlowStart start) {
        int[] stateful = flow.statefulStages();
        return digest(Fingerprint.LASTING.of(List.of(
                flow.from(), start, flow.stages().subList(0, stateful[stateful.length - 1] + 1))));
    }

    static String shapeOf(StageConfig stage) {
        return digest(stage.component().type().name() + " "
                + stage.state().orElseThrow().shape());
    }

    @Nullable
    StoredDocument stateOf(StageConfig stage) {
        return document.objects("stages").stream()
                .filter(saved -> saved.text("id").equals(stage.name())
                        && saved.text("shape").equals(shapeOf(stage)))
                .findFirst()
                .orElse(null);
    }

    List<Integer> spaces() {
        return document.objects("stages").stream()
                .map(saved -> (int) saved.whole("space"))
                .toList();
    }

    int freeSpace() {
        return 1 + Collections.max(spaces());
    }

    /** A copy of the document's members, to change. */
    Map<String, Object> members() {
        Map<String, Object> members = new LinkedHashMap<>();
        document.members().forEach((name, value) -> members.put(String.valueOf(name), value));
        return members;
    }

    private static String digest(String text) {
        return HexFormat.of().formatHex(Digests.sha256().digest(text.getBytes(UTF_8)));
    }
}
