package com.acme;

import com.acme.FreeType.FT_Bitmap;
import com.acme.FreeType.FT_FaceRec;
import com.acme.FreeType.FT_GlyphSlotRec;
import com.acme.FreeType.FT_LibraryRec;
import dev.nestedvm.Pointer;
import dev.nestedvm.Scope;
import java.awt.image.BufferedImage;
import java.awt.image.WritableRaster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;

/** Renders a line of text in a TrueType font to PNG with FreeType. */
public class Main {
  /** A macro in freetype.h. */
  private static final int FT_LOAD_RENDER = 4;

  public static void main(String[] args) throws IOException {
    byte[] font = Files.readAllBytes(Path.of(args[0]));
    int size = Integer.parseInt(args[1]);
    try (FreeType freeType = new FreeType();
        Scope scope = freeType.scope()) {
      Pointer<FT_LibraryRec> library = scope.allocate(FT_LibraryRec.POINTER);
      Pointer<FT_FaceRec> face = scope.allocate(FT_FaceRec.POINTER);
      check(freeType.FT_Init_FreeType(library));
      check(freeType.FT_New_Memory_Face(library.get(), scope.bytes(font), font.length, 0, face));
      check(freeType.FT_Set_Pixel_Sizes(face.get(), 0, size));
      ImageIO.write(render(freeType, face.get(), size, args[2]), "png", Path.of(args[3]).toFile());
      check(freeType.FT_Done_FreeType(library.get()));
    }
  }

  /** Draws white on black, with margins of half the size. */
  private static BufferedImage render(FreeType freeType, FT_FaceRec face, int size, String text) {
    BufferedImage image =
        new BufferedImage(2 * size * (text.length() + 1), 2 * size, BufferedImage.TYPE_BYTE_GRAY);
    WritableRaster canvas = image.getRaster();
    int pen = size / 2;
    for (int character : text.codePoints().toArray()) {
      check(freeType.FT_Load_Char(face, character, FT_LOAD_RENDER));
      FT_GlyphSlotRec glyph = face.glyph();
      draw(glyph.bitmap(), canvas, pen + glyph.bitmap_left(), size * 4 / 3 - glyph.bitmap_top());
      pen += glyph.advance().x() / 64;
    }
    return image.getSubimage(0, 0, pen + size / 2, image.getHeight());
  }

  private static void draw(FT_Bitmap bitmap, WritableRaster canvas, int left, int top) {
    for (int y = top; y < top + bitmap.rows(); y++) {
      byte[] row = bitmap.buffer().plus((long) (y - top) * bitmap.pitch()).bytes(bitmap.width());
      for (int x = left; x < left + row.length; x++) {
        if (canvas.getBounds().contains(x, y)) {
          canvas.setSample(x, y, 0, Math.max(canvas.getSample(x, y, 0), row[x - left] & 0xff));
        }
      }
    }
  }

  private static void check(int error) {
    if (error != 0) {
      throw new IllegalArgumentException("FreeType error " + error);
    }
  }
}
