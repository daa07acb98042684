package io.headrace.plugins.scripting;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The sources {@code groovy}, {@code javascript} and {@code jython}. */
public abstract class ScriptSourceType extends Described<ScriptSourceType.Config>
        implements PollingType<ScriptSourceType.Config> {
    /** The config of a script source. */
    public record Config(
            @Setting(doc = "") MainScript program,

            @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
            String stream,

            @Setting(doc = "What it finds in sdc.batchSize.", fallback = "1000", min = "1")
            int batchSize,

            @Setting(doc = "What it finds in sdc.numThreads.", fallback = "1", min = "1")
            int numThreads,

            @Setting(
                    doc =
                            "How long it may go without processing a batch or asking sdc.isStopped(), before it is stopped and run afresh.",
                    fallback = "10m",
                    min = "1ms")
            Duration timeout) {
        public Config {
            Optional.ofNullable(stream).ifPresent(Names::requireWritableStream);
        }
    }

    /** {@code type: groovy}. */
    public static final class GroovySource extends ScriptSourceType {
        public GroovySource() {
            super(Language.GROOVY);
        }
    }

    /** {@code type: javascript}. */
    public static final class JavaScriptSource extends ScriptSourceType {
        public JavaScriptSource() {
            super(Language.JAVASCRIPT);
        }
    }

    /** {@code type: jython}. */
    public static final class JythonSource extends ScriptSourceType {
        public JythonSource() {
            super(Language.JYTHON);
        }
    }

    private final Language language;

    private ScriptSourceType(Language language) {
        super(
                language.word(),
                Config.class,
                "Runs a " + language.title + " script that makes records, and stores its offsets with them.");
        this.language = language;
    }

    @Override
    public final void verify(Config config) {
        language.verify(interpreter -> config.program().compile(interpreter));
    }

    @Override
    public final Source create(Config config, Inlet inlet) {
        return new ScriptSource(language, config, inlet);
    }
}
