package com.acme;

import com.acme.Jpeg.jpeg_decompress_struct;
import com.acme.Jpeg.jpeg_error_mgr;
import dev.nestedvm.CType;
import dev.nestedvm.Pointer;
import dev.nestedvm.Scope;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;

/** Converts a JPEG file to PNG with libjpeg. */
public class Main {
  // These two are macros in jpeglib.h.
  private static final int JPEG_LIB_VERSION = 62;
  private static final int JMSG_LENGTH_MAX = 200;

  public static void main(String[] args) throws IOException {
    byte[] file = Files.readAllBytes(Path.of(args[0]));
    try (Jpeg jpeg = new Jpeg();
        Scope scope = jpeg.scope()) {
      ImageIO.write(decode(jpeg, scope, file), "png", Path.of(args[1]).toFile());
    }
  }

  private static BufferedImage decode(Jpeg jpeg, Scope scope, byte[] file) {
    jpeg_error_mgr errors = jpeg.jpeg_std_error(jpeg_error_mgr.allocate(scope));
    // Where a C program would longjmp, this throws through libjpeg's frames.
    errors.error_exit(
        failed -> {
          Pointer<Byte> message = scope.allocate(CType.BYTE, JMSG_LENGTH_MAX);
          errors.format_message().call(failed, message);
          throw new IllegalArgumentException(message.string());
        });

    jpeg_decompress_struct info = jpeg_decompress_struct.allocate(scope).err(errors);
    jpeg.jpeg_CreateDecompress(info, JPEG_LIB_VERSION, jpeg_decompress_struct.TYPE.size());
    // libjpeg keeps this pointer, so the bytes go in the scope and not straight into the call.
    jpeg.jpeg_mem_src(info, scope.bytes(file), file.length);
    jpeg.jpeg_read_header(info, 1);
    jpeg.jpeg_start_decompress(info.out_color_space(Jpeg.JCS_EXT_BGR));

    int width = (int) info.output_width();
    int height = (int) info.output_height();
    BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_3BYTE_BGR);
    byte[] pixels = ((DataBufferByte) image.getRaster().getDataBuffer()).getData();
    Pointer<Byte> row = scope.allocate(CType.BYTE, 3L * width);
    Pointer<Pointer<Byte>> rows = scope.allocate(CType.BYTE.pointer()).set(row);
    for (int y = 0; y < height; y++) {
      jpeg.jpeg_read_scanlines(info, rows, 1);
      row.read(pixels, 3 * width * y, 3 * width);
    }
    jpeg.jpeg_finish_decompress(info);
    jpeg.jpeg_destroy_decompress(info);
    return image;
  }
}
