package io.headrace.conformance;

import io.headrace.conformance.systems.ScriptedFile;
import io.headrace.testkit.SourceSuite;
import org.junit.jupiter.api.Nested;

class ScriptsIT {
    @Nested
    class Groovy extends SourceSuite<ScriptedFile> {
        @Override
        protected ScriptedFile newOrigin() throws Exception {
            return new ScriptedFile("groovy");
        }
    }

    @Nested
    class JavaScript extends SourceSuite<ScriptedFile> {
        @Override
        protected ScriptedFile newOrigin() throws Exception {
            return new ScriptedFile("javascript");
        }
    }

    @Nested
    class Jython extends SourceSuite<ScriptedFile> {
        @Override
        protected ScriptedFile newOrigin() throws Exception {
            return new ScriptedFile("jython");
        }
    }
}
