package io.headrace.plugins.scripting;

import io.headrace.testkit.SourceSuite;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class ScriptsTest {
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
