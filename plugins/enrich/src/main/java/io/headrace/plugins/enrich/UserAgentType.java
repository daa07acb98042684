package io.headrace.plugins.enrich;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The {@code user-agent} stage. */
public final class UserAgentType extends Described<UserAgentType.Config> implements StageType<UserAgentType.Config> {
    private static final DataFiles<AgentRules> FILES = new DataFiles<>("regexes", AgentRules::read);

    /** The config of a {@code user-agent} stage. */
    public record Config(
            @Setting(doc = "The field that holds a User-Agent header.")
            FieldPath field,

            @Setting(doc = "The field that gets the browser, operating system and device.", fallback = "/ua")
            FieldPath into,

            @Setting(
                    doc =
                            "A regexes.yaml of the uap-core project, to use instead of the built-in rules. It is read again when it changes.",
                    optional = true)
            @Nullable
            Path regexes) {
        public Config {
            field.requireSingle();
            into.requireSingle();
        }
    }

    public UserAgentType() {
        super("user-agent", Config.class, "Finds the browser, operating system and device in a User-Agent header.");
    }

    @Override
    public void verify(Config config) {
        if (config.regexes() != null) {
            FILES.verify(config.regexes());
        }
    }

    @Override
    public boolean onlyComputes(Config config) {
        return true;
    }

    @Override
    public Stage create(Config config, Route route) {
        return new EnrichStage<>(
                config.field(),
                config.into(),
                config.regexes() == null ? AgentRules::builtIn : FILES.watch(config.regexes()),
                AgentRules::describe);
    }
}
