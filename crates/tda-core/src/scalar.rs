//! The types that an input's numbers may have.

/// A type of pixel or coordinate: `f64`, `f32`, any primitive integer, or `bool`.
pub trait Scalar: Copy + Send + Sync + 'static {
    /// The value as an `f64`, which is exact for all but integers beyond 2⁵³. `true` is 1.
    fn as_(self) -> f64;
}

macro_rules! scalars {
    ($($number:ty)*) => {$(
        impl Scalar for $number {
            #[inline(always)]
            fn as_(self) -> f64 {
                num_traits::AsPrimitive::as_(self)
            }
        }
    )*};
}

scalars!(f32 f64 u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl Scalar for bool {
    #[inline(always)]
    fn as_(self) -> f64 {
        self.into()
    }
}
