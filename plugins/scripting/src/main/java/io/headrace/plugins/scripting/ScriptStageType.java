package io.headrace.plugins.scripting;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.record.Route;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The stages {@code groovy}, {@code javascript} and {@code jython}. */
public abstract class ScriptStageType extends Described<ScriptStageType.Config>
        implements StageType<ScriptStageType.Config> {
    /** StreamSets' processing mode. */
    public enum ProcessingMode {
        BATCH,
        RECORD
    }

    /** The config of a script stage. */
    public record Config(
            @Setting(doc = "") MainScript program,

            @Setting(doc = "A script that runs before the first record.", optional = true) @Nullable
            Code init,

            @Setting(doc = "A script that runs when the flow stops.", optional = true) @Nullable
            Code destroy,

            @Setting(
                    doc =
                            "Gives the script sdc.store, whose keys and timers last. Raise the number when the stored values no longer fit the script.",
                    optional = true,
                    min = "1")
            @Nullable
            Integer storeVersion,

            @Setting(doc = "A script that runs for each timer of sdc.store.", optional = true) @Nullable
            Code onTimer,

            @Setting(
                    doc =
                            "What an exception does, unless onError says: in batch it stops the flow, and in record it makes an error record.",
                    fallback = "batch")
            ProcessingMode mode,

            @Setting(doc = "How long one run of a script may take before it is stopped.", fallback = "30s", min = "1ms")
            Duration timeout) {
        public Config {
            if (onTimer != null && storeVersion == null) {
                throw new IllegalArgumentException(
                        "onTimer needs the store in which timers are set. Add storeVersion: 1.");
            }
        }
    }

    /** {@code type: groovy}. */
    public static final class Groovy extends ScriptStageType {
        public Groovy() {
            super(Language.GROOVY);
        }
    }

    /** {@code type: javascript}. */
    public static final class JavaScript extends ScriptStageType {
        public JavaScript() {
            super(Language.JAVASCRIPT);
        }
    }

    /** {@code type: jython}. */
    public static final class Jython extends ScriptStageType {
        public Jython() {
            super(Language.JYTHON);
        }
    }

    private final Language language;

    private ScriptStageType(Language language) {
        super(
                language.word(),
                Config.class,
                "Runs a " + language.title + " script on each record, with StreamSets' sdc object.");
        this.language = language;
    }

    @Override
    public final Needs needs(Config config) {
        return new Needs(1, true);
    }

    @Override
    public final Optional<StateSpec> state(Config config) {
        return Optional.ofNullable(config.storeVersion())
                .map(version -> new StateSpec(version.toString(), List.of(), false, ScriptStore::isErased));
    }

    @Override
    public final void verify(Config config) {
        language.verify(interpreter -> Scripts.compile(config, interpreter));
    }

    @Override
    public final Stage create(Config config, Route route) {
        return new ScriptStage(language, config, route, false);
    }

    @Override
    public final Stage createDry(Config config, Route route) {
        return new ScriptStage(language, config, route, true);
    }
}
