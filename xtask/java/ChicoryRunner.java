import com.dylibso.chicory.compiler.MachineFactoryCompiler;
import com.dylibso.chicory.runtime.ByteArrayMemory;
import com.dylibso.chicory.runtime.ImportValues;
import com.dylibso.chicory.runtime.Instance;
import com.dylibso.chicory.wasi.WasiOptions;
import com.dylibso.chicory.wasi.WasiPreview1;
import com.dylibso.chicory.wasm.Parser;
import java.nio.file.Path;
import java.util.List;

/** {@code ChicoryRunner MODULE ARGUMENT...} runs a WASI program with Chicory's compiler. */
final class ChicoryRunner {
  private ChicoryRunner() {}

  public static void main(String[] args) {
    var options = WasiOptions.builder().inheritSystem().withArguments(List.of(args)).build();
    var wasi = WasiPreview1.builder().withOptions(options).build();
    Instance.builder(Parser.parse(Path.of(args[0])))
        .withImportValues(ImportValues.builder().addFunction(wasi.toHostFunctions()).build())
        .withMachineFactory(MachineFactoryCompiler::compile)
        .withMemoryFactory(ByteArrayMemory::new)
        .build();
  }
}
